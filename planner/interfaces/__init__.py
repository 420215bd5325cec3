"""The commands, the pages and the servers. Nothing else prints or exits."""
