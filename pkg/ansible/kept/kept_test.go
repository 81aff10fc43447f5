package kept

import (
	"context"
	"slices"
	"testing"
)

type login struct {
	token string
	ended int
}

func (l *login) End(context.Context) { l.ended++ }
func (l *login) Secrets() []string   { return []string{l.token} }

func TestALoginIsTakenOnceAndOnlyByItsKey(t *testing.T) {
	store := NewStore(t.TempDir())
	ctx, mine := With(t.Context(), store), &login{token: "t"}
	if !Keep(ctx, KeyOf("a"), mine) || !slices.Equal(store.Secrets(), []string{"t"}) {
		t.Fatal("it was not kept")
	}
	if _, found := Take[*login](ctx, KeyOf("b")); found {
		t.Error("another key found it")
	}
	if _, found := Take[*login](t.Context(), KeyOf("a")); found {
		t.Error("it was found without the store")
	}
	if got, _ := Take[*login](ctx, KeyOf("a")); got != mine {
		t.Errorf("took %v", got)
	}
	if _, found := Take[*login](ctx, KeyOf("a")); found {
		t.Error("it was taken twice")
	}
	if Keep(t.Context(), KeyOf("a"), mine) {
		t.Error("it was kept without a store")
	}
}

func TestEveryLoginEndsOnceAndTheOldestFirst(t *testing.T) {
	store := NewStore(t.TempDir())
	logins := make([]login, mostLogins+1)
	for i := range logins {
		Keep(With(t.Context(), store), KeyOf(i), &logins[i])
	}
	if logins[0].ended != 1 || logins[1].ended != 0 {
		t.Errorf("before Close: %v", logins)
	}
	store.Close(t.Context())
	if slices.ContainsFunc(logins, func(l login) bool { return l.ended != 1 }) {
		t.Errorf("after Close: %v", logins)
	}
}

func TestKeysDifferWithEverySetting(t *testing.T) {
	keys := []Key{KeyOf("ab", "c"), KeyOf("a", "bc"), KeyOf("ab", []byte("c")), KeyOf("ab", []byte("d")), KeyOf(map[string]string{"a": "\xff"}), KeyOf(map[string]string{"a": "\xfe"})}
	for i, key := range keys {
		if slices.Index(keys, key) != i {
			t.Errorf("key %d equals an earlier one", i)
		}
	}
}

func TestAChangeReachesTheWorkersOfOnePlaybook(t *testing.T) {
	folder := t.TempDir()
	writer, sibling, stranger := With(t.Context(), NewStore(folder)), With(t.Context(), NewStore(folder)), With(t.Context(), NewStore(t.TempDir()))
	for want := int64(1); want <= 2; want++ {
		if err := NoteChange(writer, "keystone"); err != nil {
			t.Fatal(err)
		}
		if Changes(sibling, "keystone") != want || Changes(stranger, "keystone") != 0 {
			t.Errorf("after %d: sibling %d, stranger %d", want, Changes(sibling, "keystone"), Changes(stranger, "keystone"))
		}
	}
}
