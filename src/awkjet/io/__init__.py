"""Reading particles from files and writing jets to them."""
