"""Moving and watching, by single calls or on one stream."""
