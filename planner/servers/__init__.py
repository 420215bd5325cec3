"""The servers for agents and for editors. Each needs an extra."""
