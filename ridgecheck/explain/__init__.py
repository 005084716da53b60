"""From failures to findings: small witnesses, their causes, and what would declare them."""
