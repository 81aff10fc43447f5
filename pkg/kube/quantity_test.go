package kube_test

import (
	"strings"
	"testing"

	"settle/pkg/kube"
)

func TestQuantitiesThatWouldHangAreRefused(t *testing.T) {
	for text, valid := range map[string]bool{
		"10Gi": true, "1e9": true, "1E": true, "1e+018": true, "500m": true,
		"1e999999999": false, "1E+999999999": false, "1e-999999999": false, "1e0000999999999": false, "1e4294967396": false,
		strings.Repeat("9", 1<<20): false,
	} {
		if _, err := kube.ParseQuantity(text); (err == nil) != valid {
			t.Errorf("%.20s: %v", text, err)
		}
	}
}
