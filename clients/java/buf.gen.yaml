# Maven runs this, and puts the programs that it names in target/tools.
version: v2
managed:
  enabled: true
  override:
    - file_option: java_package
      value: example.cardhall.v1
plugins:
  - protoc_builtin: java
    protoc_path: target/tools/protoc.exe
    out: target/generated-sources/proto
    opt: lite
  - local: target/tools/protoc-gen-grpc-java.exe
    out: target/generated-sources/proto
    opt: lite
