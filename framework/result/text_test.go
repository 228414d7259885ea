package result

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestRedactCommand(t *testing.T) {
	for argument, want := range map[string]string{
		"dbPass=abc":                      "dbPass=REDACTED",
		"--from=dbPass=abc":               "--from=dbPass=REDACTED",
		"db=postgres://admin:abc@db/shop": "db=postgres://admin:REDACTED@db/shop",
		"tlsSecret=serving-pair":          "tlsSecret=serving-pair",
		"token=/var/run/token":            "token=/var/run/token",
	} {
		NewWithT(t).Expect(redactCommand([]string{argument})).To(ConsistOf(want))
	}
}
