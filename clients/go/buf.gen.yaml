version: v2
managed:
  enabled: true
  override:
    - file_option: go_package
      value: cardhall.example/cardhall/cardhallv1
plugins:
  - local: [go, -C, tools, tool, protoc-gen-go]
    out: .
    opt: paths=source_relative
  - local: [go, -C, tools, tool, protoc-gen-go-grpc]
    out: .
    opt: paths=source_relative
