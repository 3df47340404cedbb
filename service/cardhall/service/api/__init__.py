"""A handler for each RPC, which takes a caller and a request and knows nothing of the transport."""
