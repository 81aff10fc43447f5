package lab

import (
	"context"
	"errors"
	"strings"
	"testing"

	"settle/pkg/ansible"
)

func TestOnlyAnUndeclaredCauseFailsATest(t *testing.T) {
	docs := ansible.Docs{Name: "some_module", Group: "some", Causes: []ansible.Cause{{Name: "declared"}}}
	for cause, fails := range map[string]bool{"declared": false, "cancelled": false, "surprise": true} {
		module := ansible.Define(docs, func(context.Context, *ansible.Run, *struct{}, *struct{}) error {
			return ansible.Diagnose(errors.New("it went wrong"), cause, nil)
		})
		var inner session
		Execute(&inner, module, Args{}).Expect(t, Args{"diagnosis.cause": cause})
		if (len(inner.cleanups) > 0) != fails {
			t.Fatalf("for the cause %s, %d failures are pending", cause, len(inner.cleanups))
		}
		if fails && !strings.Contains(attempt(inner.cleanups[0]).message, `some_module gave the cause "surprise"`) {
			t.Error("the failure does not name the module and the cause")
		}
	}
}
