package kubelet

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// BreakingLine is a line of a log at which the connection is lost, the first time that it is to be sent.
const BreakingLine = "the node is lost here"

// serveLog does not follow a log.
func (k *Kubelet) serveLog(w http.ResponseWriter, r *http.Request) {
	container, known := k.containerOf(r)
	query, name := r.URL.Query(), fmt.Sprintf("container %q in pod %q", r.PathValue("container"), r.PathValue("pod"))
	switch previous := query.Get("previous") == "true"; {
	case !known:
		http.Error(w, fmt.Sprintf("pod %q does not exist", r.PathValue("pod")), http.StatusNotFound)
	case previous && container.Previous == nil:
		http.Error(w, "previous terminated "+name+" not found", http.StatusBadRequest)
	case previous:
		k.writeLog(w, container.Previous.Lines(), query)
	case container.Log == nil && container.Previous == nil:
		http.Error(w, name+" is waiting to start: "+waitingWords(container.Waiting), http.StatusBadRequest)
	default:
		// Between two runs it is the last one's.
		k.writeLog(w, cmp.Or(container.Log, container.Previous).Lines(), query)
	}
}

func waitingWords(reason string) string {
	words := map[string]string{"ErrImagePull": "image can't be pulled", "ImagePullBackOff": "trying and failing to pull image"}
	return cmp.Or(words[reason], reason, "ContainerCreating")
}

// writeLog takes the tail, then drops what is too old, and stops at the limit, also within a line.
func (k *Kubelet) writeLog(w http.ResponseWriter, lines []Line, query url.Values) {
	if count, err := strconv.Atoi(query.Get("tailLines")); err == nil {
		lines = lines[max(0, len(lines)-count):]
	}
	since, _ := time.Parse(time.RFC3339, query.Get("sinceTime"))
	if seconds, err := strconv.Atoi(query.Get("sinceSeconds")); err == nil {
		since = time.Now().Add(-time.Duration(seconds) * time.Second)
	}
	room, err := strconv.Atoi(query.Get("limitBytes"))
	if err != nil {
		room = math.MaxInt
	}
	for _, line := range lines {
		if line.Time.Before(since) {
			continue
		}
		if line.Text == BreakingLine+"\n" {
			if _, passed := k.breaks.LoadOrStore(line, true); !passed {
				_ = http.NewResponseController(w).Flush()
				panic(http.ErrAbortHandler)
			}
		}
		if query.Get("timestamps") == "true" {
			line.Text = line.Time.UTC().Format("2006-01-02T15:04:05.000000000Z ") + line.Text
		}
		count, err := io.WriteString(w, line.Text[:min(len(line.Text), room)])
		if room -= count; err != nil || room == 0 {
			return
		}
	}
}
