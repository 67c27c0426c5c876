"""Dynamic structures over points in the plane. They know nothing about jets."""
