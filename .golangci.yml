version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, unconvert, unparam, usestdlibvars]
  settings:
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
  exclusions:
    presets: [std-error-handling]
    rules:
      # A test's stand-in server or clean-up has nobody to tell.
      - {path: _test\.go, linters: [errcheck], text: 'io\.WriteString|\.Write`|\.Stop`'}
formatters:
  enable: [gofmt]
