package main

import (
	"maps"
	"testing"

	"github.com/tidwall/gjson"
)

func TestNormalisingTakesOnlyIDsTimesAndAddresses(t *testing.T) {
	for _, row := range []struct {
		peer, ours string
		same       bool
	}{
		{`{"uid":"923b793e-67f7-4313-8000-000000000001"}`, `{"uid":"923b793e-67f7-4313-8000-000000000002"}`, true},
		{`{"resourceVersion":"1","duration":0}`, `{"resourceVersion":"2","duration":3}`, true},
		{`{"host":"https://127.0.0.1:1","at":"2026-01-01T00:00:00Z"}`, `{"host":"https://127.0.0.1:2","at":"2026-01-01T00:00:01Z"}`, true},
		{`{"generateName":"a-","name":"a-x"}`, `{"generateName":"a-","name":"a-y"}`, true},
		{`{"name":"a-x"}`, `{"name":"a-y"}`, false},
		{`{"resourceVersion":"1"}`, `{"resourceVersion":1}`, false},
		{`{"duration":0}`, `{}`, false},
		{`{"generation":1}`, `{"generation":2}`, false},
		{`{"ports":[1,2]}`, `{"ports":[2,1]}`, false},
		{`{"data":null}`, `{"data":{}}`, false},
	} {
		peer, ours := versionOf("", normalised(gjson.Parse(row.peer))), versionOf("", normalised(gjson.Parse(row.ours)))
		if maps.Equal(peer.fields, ours.fields) != row.same {
			t.Errorf("%s gives %v, and %s gives %v", row.peer, peer.fields, row.ours, ours.fields)
		}
	}
}

func TestSinceGivesWhatChanged(t *testing.T) {
	before, after := versionOf("", gjson.Parse(`{"a":1,"b":2,"c":3}`)), versionOf("", gjson.Parse(`{"a":1,"b":4,"d":5}`))
	if got, want := after.since(before), (facts{".b": "4", ".c": "removed", ".d": "5"}); !maps.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
