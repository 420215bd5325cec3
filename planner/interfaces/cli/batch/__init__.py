"""`--batch`: one result for each row of a JSON Lines file, in order and in constant memory."""
