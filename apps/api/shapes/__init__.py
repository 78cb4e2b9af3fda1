"""What the API answers. Each Struct is at once a shape's JSON and its OpenAPI schema.

Serializers would take longer to write `nearby/`'s answer than the database takes to find it.
"""
