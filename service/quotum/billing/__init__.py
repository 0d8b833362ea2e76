"""What involves money: gateways, settlement, orders and notices."""
