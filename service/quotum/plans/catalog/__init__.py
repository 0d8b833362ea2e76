"""The catalog: dimensions, plans and billing policy, written as one YAML file."""
