"""What the API takes and answers. A `Query` reads a query string, and a `Body` a request's body."""
