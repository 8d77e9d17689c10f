http:
  host: 0.0.0.0
auth:
  disabled: true
kafka:
  clusters:
    main:
      bootstrap: kafka:9092
store:
  type: sqlite
  sqlite:
    path: /var/lib/tiffin/tiffin.db
fallback:
  type: directory
  directory:
    path: /var/lib/tiffin/fallback
