package selector

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
)

func TestLabels(t *testing.T) {
	held := labels.Set{"app": "web", "example.com/tier": "gold", "blank": ""}
	for items, want := range map[string]bool{
		"app=web": true, " app == web ": true, "app != web": false, "other!=x": true, "blank=": true,
		"app in (db, web)": true, "app in (db; web)": true, "app notin (web)": false, "example.com/tier in(gold)": true,
		"app": true, "! app": false, "!other": true, "app=web;other": false, "app=web,blank": true,
	} {
		if parsed, err := Labels(strings.Split(items, ";")); err != nil || parsed.Matches(held) != want {
			t.Errorf("%q gives %v and %v, want a match: %v", items, parsed, err, want)
		}
	}
	if parsed, err := Labels(nil); err != nil || !parsed.Empty() {
		t.Errorf("no items give %v and %v", parsed, err)
	}
}

func TestLabelsRefuses(t *testing.T) {
	for _, items := range []string{"", " ", "app=web;", ",", "app=web,", "app: web", "app in web", "app in (a", "=web", "a=b c", "{'app': 'web'}"} {
		if parsed, err := Labels(strings.Split(items, ";")); err == nil {
			t.Errorf("%q gives %v", items, parsed)
		}
	}
}
