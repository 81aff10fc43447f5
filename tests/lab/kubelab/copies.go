package kubelab

import (
	"bufio"
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"

	"settle/pkg/kube"
	"settle/tests/lab"
)

// ServeCopies starts a stand-in that answers every request with a page of a list, and gives its connection options.
// The list has that many copies of a real object, each under a name of its own. It has no discovery, and a watch gets no answer.
func ServeCopies(t lab.T, object kube.Object, copies int) lab.Args {
	kind, version := object.Text("kind"), object.Text("apiVersion")
	tree := object.Tree()
	delete(tree, "kind")
	delete(tree, "apiVersion")
	tree["metadata"].(map[string]any)["name"] = "COPY"
	before, after, _ := strings.Cut(lab.JSON(t, tree), "COPY")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("watch") != "" {
			<-r.Context().Done()
			return
		}
		first, _ := strconv.Atoi(r.FormValue("continue"))
		limit, _ := strconv.Atoi(r.FormValue("limit"))
		end, next := min(first+cmp.Or(limit, copies), copies), ""
		if end < copies {
			next = strconv.Itoa(end)
		}
		page := bufio.NewWriterSize(w, 64<<10)
		_, _ = fmt.Fprintf(page, `{"kind":"%sList","apiVersion":%q,"metadata":{"resourceVersion":"1","continue":%q},"items":[`, kind, version, next)
		for i, separator := first, ""; i < end; i, separator = i+1, "," {
			_, _ = fmt.Fprintf(page, "%s%scopy-%d%s", separator, before, i, after)
		}
		_, _ = page.WriteString("]}")
		_ = page.Flush()
	}))
	t.Cleanup(server.Close)
	return lab.Args{"host": server.URL, "api_key": "stand-in-token"}
}
