"""What a tenant may use, and the count of what it has used."""
