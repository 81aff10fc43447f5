package nova

import (
	"testing"
	"time"
)

func TestWhichRecordsAreStale(t *testing.T) {
	for name, test := range map[string]struct {
		migration Migration
		server    Server
		stale     bool
	}{
		"live, and migrating":          {Migration{Type: Live, Status: "running"}, Server{Task: "migrating"}, false},
		"live, and at rest":            {Migration{Type: Live, Status: "running"}, Server{VMState: "active"}, true},
		"live, and busy otherwise":     {Migration{Type: Live, Status: "queued"}, Server{Task: "image_uploading"}, true},
		"live, and deleted":            {Migration{Type: Live, Status: "accepted"}, Server{Deleted: true}, true},
		"live, and in a down cell":     {Migration{Type: Live, Status: "running"}, Server{Status: "UNKNOWN"}, false},
		"closed":                       {Migration{Type: Live, Status: "error"}, Server{VMState: "active"}, false},
		"cold, and under way":          {Migration{Type: Cold, Status: "finished"}, Server{Task: "resize_finish"}, false},
		"cold, and unconfirmed":        {Migration{Type: Cold, Status: "finished"}, Server{VMState: "resized"}, false},
		"a resize whose state was set": {Migration{Type: Resize, Status: "finished"}, Server{VMState: "error"}, true},
		"an evacuation under way":      {Migration{Type: Evacuation, Status: "accepted"}, Server{Task: "rebuild_spawning"}, false},
		"an evacuation that was lost":  {Migration{Type: Evacuation, Status: "accepted"}, Server{VMState: "stopped"}, true},
	} {
		test.migration.ID = "m"
		if got := test.migration.Stale(test.server); got != test.stale {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestDescribingAMigration(t *testing.T) {
	migration := Migration{ID: "m", Type: Live, Status: "running", CreatedAt: "2025-12-01T00:00:00.000000", UpdatedAt: "2026-01-01T00:00:00.000000"}
	got := migration.Describe(time.Date(2026, 1, 4, 0, 0, 0, 0, time.UTC))
	if want := "live-migration m (running, last changed 3 days ago)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
