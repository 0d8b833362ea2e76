# Stubs for Go and Java. docs/guides/languages.md says what to install.
version: v2
clean: true
managed:
  enabled: true
  override:
    # Your Go module's path, and then the folder in it that will hold generated/go.
    - file_option: go_package_prefix
      value: example.com/app/gen
    - file_option: java_package_prefix
      value: com
plugins:
  - local: protoc-gen-go
    out: generated/go
    opt: paths=source_relative
  - local: protoc-gen-go-grpc
    out: generated/go
    opt: paths=source_relative
  - protoc_builtin: java
    out: generated/java
  - local: protoc-gen-grpc-java
    out: generated/java
