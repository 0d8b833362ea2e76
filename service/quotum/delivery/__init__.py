"""The channels through which Quotum tells others: webhooks and e-mail."""
