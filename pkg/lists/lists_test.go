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
