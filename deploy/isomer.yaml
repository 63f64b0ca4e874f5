# An example for `isomer daemon --config`. Keys are the command line's options; see docs/commands.md.
# Engines find the tables in the Iceberg REST catalog at http://127.0.0.1:8478/iceberg. On any other
# address it needs ISOMER_TOKEN; add `tls-keystore: /etc/isomer/isomer.p12` to encrypt the connection.
listen: 127.0.0.1:8478

defaults:
  to: [iceberg]
  interval: 5s

tables:
  - table: ${LAKE:-/data/lake}/*
    exclude: ["*_tmp", "scratch/**"]
  - table: ${LAKE:-/data/lake}/sales/orders
    to: [iceberg, hudi]
    interval: 500ms
    copy-limit: 50GiB
