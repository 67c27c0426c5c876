"""What the public functions share: the driver, and plans, histories and selections."""
