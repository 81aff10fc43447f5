package kube

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSummarizeEvents(t *testing.T) {
	const whole, micro = "2026-01-01T00:00:01Z", "2026-01-01T00:00:01.500000Z"
	for _, c := range []struct {
		name   string
		events []string
		want   []Event
	}{
		{"an older component's", []string{`{"type":"Warning","reason":"R","message":"m","count":3,"lastTimestamp":"` + whole + `","eventTime":null}`},
			[]Event{{Type: "Warning", Reason: "R", Message: "m", Count: 3, Time: whole}}},
		{"a newer component's", []string{`{"lastTimestamp":null,"eventTime":"` + micro + `"}`}, []Event{{Count: 1, Time: micro}}},
		{"a series", []string{`{"eventTime":"2025-01-01T00:00:00.000000Z","series":{"count":4,"lastObservedTime":"` + micro + `"}}`}, []Event{{Count: 4, Time: micro}}},
		{"no time of its own", []string{`{"metadata":{"creationTimestamp":"` + whole + `"}}`}, []Event{{Count: 1, Time: whole}}},
		{"by the second, and then by name", []string{
			`{"metadata":{"name":"a.1"},"lastTimestamp":"2026-01-01T00:00:02Z"}`,
			`{"metadata":{"name":"a.3"},"eventTime":"` + micro + `"}`,
			`{"metadata":{"name":"a.2"},"lastTimestamp":"` + whole + `"}`,
		}, []Event{{Count: 1, Time: whole}, {Count: 1, Time: micro}, {Count: 1, Time: "2026-01-01T00:00:02Z"}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var objects []Object
			for _, text := range c.events {
				objects = append(objects, Parse(text))
			}
			if diff := cmp.Diff(c.want, SummarizeEvents(objects)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
