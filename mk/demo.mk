.PHONY: demo

demo:
	go run ./cmd/tfls-ext check testdata/demo --fail-on never
