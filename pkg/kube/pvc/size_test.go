package pvc

import (
	"strings"
	"testing"
)

func TestSize(t *testing.T) {
	for typed, want := range map[string]Size{"10Gi": "10Gi", "10 Gi": "10Gi", "1.5Gi": "1.5Gi", "1e9": "1e9", "0.1Gi": "107374183", "": ""} {
		var size Size
		if err := size.UnmarshalText([]byte(typed)); err != nil || size != want {
			t.Errorf("%q gives %q, %v", typed, size, err)
		}
	}
	for typed, want := range map[string]string{
		"1GB": "1Gi (powers of 1024) or 1G (", "1gi": "write 1Gi", "5GiB": "write 5Gi", "2K": "2Ki (powers of 1024) or 2k (", "100m": "100Mi or 100M",
		"0": "more than zero", "-1Gi": "more than zero", "Gi": "such as 10Gi", "1,5Gi": "such as 10Gi", "big": "such as 10Gi", "9Ei": "too large",
		"1 5Gi": "such as 10Gi", "1e999999999": "out of range", "1e-999999999": "out of range", "1E+999999999": "out of range",
		"1e999999999GB": "such as 10Gi", "1e99": "too large",
	} {
		if err := new(Size).UnmarshalText([]byte(typed)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", typed, err, want)
		}
	}
}
