"""What a tenant may do. The rules are the SQL files here; Python only asks them."""
