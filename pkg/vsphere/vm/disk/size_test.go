package disk

import "testing"

func TestSizesAsPeopleTypeThem(t *testing.T) {
	const refused = 0
	for typed, want := range map[string]Size{
		"10gb": 10 << 20, " 1.5 TB ": 3 << 29, "512Mi": 512 << 10, ".5g": 512 << 10,
		"+10gb": refused, "-1gb": refused, "1e3gb": refused, "0x1p4gb": refused, "1_0gb": refused, "nan gb": refused, "1,5gb": refused, "10": refused,
	} {
		t.Run(typed, func(t *testing.T) {
			var got Size
			if err := got.UnmarshalText([]byte(typed)); got != want || (err != nil) != (want == refused) {
				t.Errorf("got %d and %v", got, err)
			}
		})
	}
}
