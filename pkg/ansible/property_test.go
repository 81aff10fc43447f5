package ansible_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"settle/pkg/ansible"
	"settle/tests/lab"
)

// checkSeeded gives every run the same cases, unless -rapid.seed asks for others.
func checkSeeded(t *testing.T, property func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		lab.Must(t, seed.Set("20261225"))
	}
	rapid.Check(t, property)
}

func anyValue(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{
		rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.Int64().AsAny(), rapid.Float64Range(-1e18, 1e18).AsAny(),
		rapid.String().AsAny(), rapid.StringMatching(`[-0-9a=,. {}'"]{0,8}`).AsAny(),
	}
	if depth > 0 {
		kinds = append(kinds, rapid.SliceOfN(anyValue(depth-1), 0, 3).AsAny(), rapid.MapOfN(rapid.String(), anyValue(depth-1), 0, 3).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func expectProtocol(t interface{ Fatalf(string, ...any) }, result lab.Result) {
	if !json.Valid([]byte(result.Raw)) || strings.Contains(result.Get("msg").String(), "internal error") {
		t.Fatalf("result: %s", result.Raw)
	}
	if op, failed := result.Get("op").String(), result.Get("failed").Bool(); result.Get("changed").Bool() || failed != (op == "args") {
		t.Fatalf("result: %s", result.Raw)
	}
}

func TestAnAcceptedValueIsAcceptedAgainUnchanged(t *testing.T) {
	module := echo[everyType]()
	checkSeeded(t, func(r *rapid.T) {
		name := rapid.SampledFrom([]string{"Str", "Int", "Float", "Bool", "Strings", "Ints", "Dict", "Raw", "Nested"}).Draw(r, "option")
		first := lab.Execute(t, module, lab.Args{name: anyValue(2).Draw(r, "value")})
		expectProtocol(r, first)
		if got := first.Get("got." + name); got.Exists() {
			if again := executeText(module, fmt.Sprintf(`{%q: %s}`, name, got.Raw)).Get("got." + name); again.Raw != got.Raw {
				r.Fatalf("%s became %s", got.Raw, again.Raw)
			}
		}
	})
}

func TestANumberMeansTheSameInQuotes(t *testing.T) {
	checkSeeded(t, func(r *rapid.T) {
		number := fmt.Sprint(rapid.Int64().Draw(r, "number"))
		result := lab.Execute(t, echo[everyType](), lab.Args{"Int": number, "Str": json.Number(number)})
		if result.Get("got.Int").Raw != number || result.Get("got.Str").Str != number {
			r.Fatalf("result: %s", result.Raw)
		}
	})
}

func TestNoSecretSurvivesInFreeText(t *testing.T) {
	checkSeeded(t, func(r *rapid.T) {
		const core = "S3CR3T"
		secret := rapid.String().Draw(r, "before") + core + rapid.String().Draw(r, "after")
		result := lab.Execute(t, job(func(_ context.Context, run *ansible.Run) error {
			run.Warn("tried %s", secret)
			run.SetDiff(nil, lab.Args{"deep": []string{secret}})
			return ansible.Diagnose(fmt.Errorf("login with %q failed", secret), "denied", lab.Args{"said": secret})
		}), lab.DiffMode.With(lab.Args{"password": secret}))
		if strings.Contains(result.Raw, core) || !result.Get("diff.after.deep").Exists() {
			r.Fatalf("result: %s", result.Raw)
		}
	})
}

// The server here is a counter, and each write may or may not reach it before it fails.
func TestChangedBoundsWhatHappened(t *testing.T) {
	checkSeeded(t, func(r *rapid.T) {
		type attempt struct{ Lands, ReplyLost, Verifiable bool }
		attempts, server := rapid.SliceOfN(rapid.Make[attempt](), 0, 4).Draw(r, "writes"), 0
		result := lab.Execute(t, job(func(ctx context.Context, run *ansible.Run) (err error) {
			for _, a := range attempts {
				before := server
				err = errors.Join(err, run.Apply(ctx, ansible.Write{
					Op: "count",
					Do: func(context.Context) error {
						if a.Lands {
							server++
						}
						switch {
						case a.ReplyLost:
							return errors.New("lost")
						case !a.Lands:
							return ansible.Refused(errors.New("no"))
						}
						return nil
					},
					Verify: func(context.Context) (ansible.Effect, error) {
						switch {
						case !a.Verifiable:
							return ansible.NoEffect, errors.New("down")
						case server > before:
							return ansible.FullEffect, nil
						}
						return ansible.NoEffect, nil
					},
				}))
			}
			return err
		}), lab.Args{})
		if server > 0 && !result.Get("changed").Bool() || server == 0 && result.Get("change_applied").Bool() {
			r.Fatalf("%d writes landed: %s", server, result.Raw)
		}
	})
}

func FuzzArguments(f *testing.F) {
	for i, value := range typedValues {
		options := echo[everyType]().Options()
		f.Add(fmt.Sprintf(`{%q: %s}`, options[i%(len(options)-1)].Name, value))
	}
	f.Fuzz(func(t *testing.T, text string) {
		// These would let the fuzzer write files, or set variables in this process.
		if strings.Contains(text, "log_file") || strings.Contains(text, "_settle_") || strings.Contains(text, `\u`) {
			t.Skip()
		}
		expectProtocol(t, executeText(echo[everyType](), text))
	})
}
