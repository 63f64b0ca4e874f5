"""One module per engine. Each implements some of the interfaces in `engines.engine`."""
