package rookosdrestart

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"settle/pkg/rook"
)

func TestBatches(t *testing.T) {
	pinned := []rook.OSD{{ID: 0, Host: "a"}, {ID: 1, Host: "a"}, {ID: 2, Host: "b"}}
	portable := []rook.OSD{{ID: 0, Pod: rook.Pod{Node: "a"}}, {ID: 1, Pod: rook.Pod{Node: "a"}}}
	for _, c := range []struct {
		name      string
		head      []rook.OSD
		stretched bool
		want      [][]int
	}{
		{name: "all, one node, one OSD", head: pinned, want: [][]int{{0, 1, 2}, {0, 1}, {0}}},
		{name: "portable OSDs of one node", head: portable, want: [][]int{{0, 1}, {0}}},
		{name: "stretched", head: pinned, stretched: true, want: [][]int{{0, 1}, {0}}},
		{name: "stretched and portable", head: portable, stretched: true, want: [][]int{{0}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got [][]int
			for _, batch := range batches(c.head, c.stretched) {
				got = append(got, rook.IDs(batch))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
