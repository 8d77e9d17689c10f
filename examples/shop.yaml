# The node inside Shop.java. It borrows the broker of `./tiffin dev`, under topic names of its own.
http:
  port: 8090
kafka:
  prefix: shop
  clusters:
    main:
      bootstrap: 127.0.0.1:9092
store:
  type: sqlite
  sqlite:
    path: examples/target/shop.db
