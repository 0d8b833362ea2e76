"""E-mail: its templates, and SMTP."""
