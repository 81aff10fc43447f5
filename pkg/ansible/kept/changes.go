package kept

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// NoteChange tells every worker of the playbook that its logins to a system may be stale.
// The count is the length of a file, since workers can append to one without a lock.
func NoteChange(ctx context.Context, system string) error {
	store := storeOf(ctx)
	if store == nil {
		return nil
	}
	file, err := os.OpenFile(store.changesFile(system), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write([]byte{'\n'})
	return errors.Join(err, file.Close())
}

// Changes counts the calls of NoteChange. Read it before a login, and log in again once it differs.
func Changes(ctx context.Context, system string) int64 {
	store := storeOf(ctx)
	if store == nil {
		return 0
	}
	info, err := os.Stat(store.changesFile(system))
	if err != nil {
		return 0
	}
	return info.Size()
}

func (s *Store) changesFile(system string) string {
	return filepath.Join(s.runFolder, system+".changes")
}
