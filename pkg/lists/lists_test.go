package lists

import (
	"reflect"
	"strconv"
	"testing"
)

func TestMapTellsAnEmptyListFromNone(t *testing.T) {
	for _, c := range []struct {
		items []int
		want  []string
	}{{nil, nil}, {[]int{}, []string{}}, {[]int{2, 1}, []string{"2", "1"}}} {
		if got := Map(c.items, strconv.Itoa); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%#v gives %#v", c.items, got)
		}
	}
}

func TestFirst(t *testing.T) {
	even := func(number int) bool { return number%2 == 0 }
	if found, none := First([]int{1, 4, 2}, even), First([]int{1}, even); found != 4 || none != 0 {
		t.Errorf("it finds %d, and %d where there is none", found, none)
	}
}

func TestGroupKeepsTheOrder(t *testing.T) {
	groups, keys := Group([]string{"b1", "a", "b2"}, func(item string) string { return item[:1] })
	if !reflect.DeepEqual(keys, []string{"b", "a"}) || !reflect.DeepEqual(groups, map[string][]string{"a": {"a"}, "b": {"b1", "b2"}}) {
		t.Errorf("got %v and %v", groups, keys)
	}
}
