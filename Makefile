TOOL    ?= reloader
K8S     ?=
BACKEND ?= apiserver
ARGS    ?=

.PHONY: conformance build test test-kind generate

conformance: build
	bin/kubeskew run '$(TOOL)' --backend '$(BACKEND)' $(if $(K8S),--k8s '$(K8S)') $(ARGS)

build:
	go build -ldflags='-s -w' -o bin/kubeskew ./cmd/kubeskew

test:
	go test -timeout 80m ./...

test-kind:
	go test -tags kind -timeout 120m ./e2e/kind/...

generate:
	go run ./scripts/generate
