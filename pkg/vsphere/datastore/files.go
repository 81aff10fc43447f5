// Package datastore reads and writes the files on datastores, and asks what a datastore can take.
package datastore

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/web"
)

// File is a file or a folder on a datastore.
type File struct {
	Datacenter, DatastoreRef vsphere.Ref
	// DatacenterPath is the datacenter's inventory path, and Datastore the name that people see.
	DatacenterPath, Datastore string
	// Path starts below the datastore's top, with no slash.
	Path string
	// StreamedDisk says that the file is sent as a stream-optimized VMDK, of which the server makes a virtual disk.
	StreamedDisk bool
}

// String is the datastore path, such as "[ds1] iso/a.iso".
func (f File) String() string {
	return "[" + f.Datastore + "] " + f.Path
}

// URL is where the server offers a file.
func URL(s *vsphere.Session, file File) string {
	// The server decodes dcPath twice.
	datacenter := strings.ReplaceAll(strings.TrimPrefix(file.DatacenterPath, "/"), "&", "%26")
	query := "dsName=" + url.QueryEscape(file.Datastore) + "&dcPath=" + url.QueryEscape(datacenter)
	if file.StreamedDisk {
		query += "&diskFormat=StreamVmdk"
	}
	// PathEscape would leave + and & as they are.
	path := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(file.Path))
	return "https://" + strings.TrimSuffix(s.Server, ":443") + "/folder/" + path + "?" + query
}

// FileInfo is what the server says of a path before it gives the content.
type FileInfo struct {
	// Folder says that the server answered with a page, as it does to list a folder.
	Folder bool
	// Size is -1 if the server does not give it.
	Size int64
}

// Stat returns nil for a path that does not exist.
func Stat(ctx context.Context, s *vsphere.Session, file File) (*FileInfo, error) {
	return fetch(ctx, s, http.MethodHead, file, web.RequestTimeout, func(FileInfo, io.Reader) error { return nil })
}

// Get gives a file's content to use, which may stop early. After a passing fault it starts over.
// It returns nil for a path that does not exist.
func Get(ctx context.Context, s *vsphere.Session, file File, silence time.Duration, use func(FileInfo, io.Reader) error) (*FileInfo, error) {
	return fetch(ctx, s, http.MethodGet, file, silence, use)
}

func fetch(ctx context.Context, s *vsphere.Session, method string, file File, silence time.Duration, use func(FileInfo, io.Reader) error) (info *FileInfo, err error) {
	file.StreamedDisk = false
	request, err := http.NewRequestWithContext(ctx, method, URL(s, file), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	err = s.Reading(ctx, func() error {
		info = nil
		// The client adds its cookies to the request that it is given.
		response, err := web.Stream(s.HTTP, request.Clone(ctx), silence)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		switch response.StatusCode {
		case http.StatusNotFound:
			return nil
		case http.StatusOK:
			info = &FileInfo{Folder: isPage(response), Size: response.ContentLength}
			return use(*info, response.Body)
		}
		return explainRefusal(s, web.Unexpected(response), file)
	})
	return info, err
}

// Put writes a file, and makes the folders above it. A failure may leave a part of the file.
func Put(ctx context.Context, s *vsphere.Session, file File, content Upload) error {
	header := http.Header{"Content-Type": {"application/octet-stream"}}
	return s.Writing(ctx, func() error {
		err := content.Send(ctx, s.HTTP, http.MethodPut, URL(s, file), header)
		if refusal, ok := err.(*web.StatusError); ok { //nolint:errorlint // Send does not wrap it.
			return explainRefusal(s, refusal, file)
		}
		return err
	})
}

// explainRefusal gives a status the meaning that it has for a datastore. A 401 then leads to a new login.
func explainRefusal(s *vsphere.Session, refusal *web.StatusError, file File) error {
	if refusal.Code != http.StatusUnauthorized && refusal.Code != http.StatusForbidden {
		return refusal
	}
	refusal.Message += fmt.Sprintf("; %s needs the privilege Datastore.FileManagement on %s", s.Username(), file.Datastore)
	if refusal.Code == http.StatusUnauthorized {
		return &vsphere.Fault{Kind: "NotAuthenticated", Message: refusal.Error()}
	}
	return refusal
}

// MoveRequest is the request for a task that renames a file, and replaces any that has the new name.
func MoveRequest(s *vsphere.Session, from, to File) any {
	if from.StreamedDisk {
		// The disk is more than one file, and its descriptor names the others.
		return &types.MoveVirtualDisk_Task{
			This: *s.Content.VirtualDiskManager, Force: new(true),
			SourceName: from.String(), SourceDatacenter: &from.Datacenter, DestName: to.String(), DestDatacenter: &to.Datacenter,
		}
	}
	return &types.MoveDatastoreFile_Task{
		This: *s.Content.FileManager, Force: new(true),
		SourceName: from.String(), SourceDatacenter: &from.Datacenter, DestinationName: to.String(), DestinationDatacenter: &to.Datacenter,
	}
}

// DeleteRequest is the request for a task that deletes a file.
func DeleteRequest(s *vsphere.Session, file File) any {
	if file.StreamedDisk {
		return &types.DeleteVirtualDisk_Task{This: *s.Content.VirtualDiskManager, Name: file.String(), Datacenter: &file.Datacenter}
	}
	return &types.DeleteDatastoreFile_Task{This: *s.Content.FileManager, Name: file.String(), Datacenter: &file.Datacenter}
}
