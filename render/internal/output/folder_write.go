package output

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/parallel"
)

// temporaryName is where a file is written before it replaces another. A folder
// has one writer at a time, so one name is enough, and the next run knows it.
const temporaryName = ".fleetgen.tmp"

// folderWriter carries out a plan. Its root confines every change to the output.
type folderWriter struct {
	*folderStore
	root *os.Root
}

// apply may be cut short at any point. At each, every file that fleetgen has
// made is listed in the index or in the pending one, which is the next index
// under another name, so the next run owns all that it finds.
func (s *folderStore) apply(ctx context.Context, plan *Plan) error {
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	w := folderWriter{s, root}
	fleet, next := plan.next.header.Fleet, plan.next.encode()
	indexes, err := s.read([]string{indexPath(fleet), pendingPath(fleet)})
	if err != nil {
		return err
	}
	if err := w.removeTemporaryFiles(); err != nil {
		return err
	}
	if bytes.Equal(indexes[0], next) && indexes[1] == nil { // every file is owned already
		return w.write(ctx, plan.Changes)
	}
	first, last := splitDeletes(plan)
	if err := w.delete(ctx, first); err != nil {
		return err
	}
	if err := w.writeFolder(ctx, []Change{{Path: pendingPath(fleet), New: next}}); err != nil {
		return err
	}
	if err := w.write(ctx, plan.Changes); err != nil {
		return err
	}
	if err := w.delete(ctx, last); err != nil {
		return err
	}
	return w.failure("write", indexPath(fleet), root.Rename(pendingPath(fleet), indexPath(fleet)))
}

// splitDeletes leaves deletes until the new files are in place, except for two
// kinds: what only the pending index lists, which is about to be replaced, and
// a path that differs from a new one only in letter case.
func splitDeletes(plan *Plan) (first, last []string) {
	if len(plan.dropped) == 0 {
		return nil, nil
	}
	written := map[string]bool{}
	for _, change := range plan.Changes {
		if change.New != nil {
			written[strings.ToLower(change.Path)] = true
		}
	}
	for _, entry := range plan.dropped {
		if entry.unfinished || written[strings.ToLower(entry.Path)] {
			first = append(first, entry.Path)
		} else {
			last = append(last, entry.Path)
		}
	}
	return first, last
}

func (w folderWriter) removeTemporaryFiles() error {
	for name := range w.temporaryFiles.Range {
		if err := w.root.Remove(name.(string)); err != nil && !errors.Is(err, fs.ErrNotExist) { // another fleet of the run may have been first
			return w.failure("delete", name.(string), err)
		}
	}
	return nil
}

func (w folderWriter) write(ctx context.Context, changes []Change) error {
	byFolder := map[string][]Change{}
	for _, change := range changes {
		if folder := path.Dir(change.Path); change.New != nil {
			byFolder[folder] = append(byFolder[folder], change)
		}
	}
	folders := slices.Sorted(maps.Keys(byFolder))
	return parallel.Try(len(folders), func(i int) error { return w.writeFolder(ctx, byFolder[folders[i]]) })
}

// writeFolder writes files that share a folder, which it opens once.
func (w folderWriter) writeFolder(ctx context.Context, changes []Change) error {
	name := path.Dir(changes[0].Path)
	folder, err := w.root.OpenRoot(name)
	if errors.Is(err, fs.ErrNotExist) {
		if err = w.root.MkdirAll(name, 0o777); err == nil {
			folder, err = w.root.OpenRoot(name)
		}
	}
	if err != nil {
		return w.failure("make", name, err)
	}
	defer folder.Close()
	for _, change := range changes {
		if err := ctx.Err(); err != nil {
			return err
		}
		// The pending index must be whole, and must outlast a power cut. It is
		// the only file that is worth a wait for the disk.
		isIndex, file := name == indexFolder, path.Base(change.Path)
		if _, exists, _, _ := w.lookUp(change.Path); !exists && !isIndex {
			err = create(folder, file, change.New, false)
		} else if err = create(folder, temporaryName, change.New, isIndex); err == nil {
			err = folder.Rename(temporaryName, file)
		}
		if err != nil {
			return w.failure("write", change.Path, err)
		}
	}
	return nil
}

// create makes a new file, or leaves none.
func create(folder *os.Root, name string, data []byte, durable bool) error {
	file, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|nonBlocking, 0o666)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil && durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = folder.Remove(name)
	}
	return err
}

// delete removes files, and then the folders that are left empty.
func (w folderWriter) delete(ctx context.Context, names []string) error {
	err := parallel.Try(len(names), func(i int) error {
		if mode, found, _, err := w.lookUp(names[i]); !found || mode.IsDir() {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.root.Remove(names[i]); !errors.Is(err, fs.ErrNotExist) {
			return w.failure("delete", names[i], err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	folders := map[string]bool{}
	for _, name := range names {
		for parent := range parents(name) {
			folders[parent] = true
		}
	}
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(folders))) {
		if mode, _, _, _ := w.lookUp(folder); mode.IsDir() {
			_ = w.root.Remove(folder) // fails where something is left in it
		}
	}
	return nil
}

func (w folderWriter) failure(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s %s: %w; once that is fixed, the next run repairs the output", verb, w.onDisk(name), systemCause(err))
}

// systemCause drops the name of the system call from an error.
func systemCause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
