package vsphere

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/web"
)

// DatastoreFile is a file or a folder on a datastore.
type DatastoreFile struct {
	Datacenter, DatastoreRef Ref
	// DatacenterPath is the datacenter's inventory path, and Datastore the name that people see.
	DatacenterPath, Datastore string
	// Path starts below the datastore's top, with no slash.
	Path string
	// StreamedDisk says that the file is sent as a stream-optimized VMDK, of which the server makes a virtual disk.
	StreamedDisk bool
}

// String is the datastore path, such as "[ds1] iso/a.iso".
func (f DatastoreFile) String() string {
	return "[" + f.Datastore + "] " + f.Path
}

// Upload is the content of a file.
type Upload struct {
	// Open gives the content from its start. It is called again if the server turns a request away.
	Open func() (io.Reader, error)
	// Size is -1 if it is not known.
	Size int64
	// Silence is for how long the server may take nothing, or leave the whole content unanswered.
	Silence time.Duration
}

// FileURL is where the server offers a file.
func (c *Client) FileURL(file DatastoreFile) string {
	// The server decodes dcPath twice.
	datacenter := strings.ReplaceAll(strings.TrimPrefix(file.DatacenterPath, "/"), "&", "%26")
	query := "dsName=" + url.QueryEscape(file.Datastore) + "&dcPath=" + url.QueryEscape(datacenter)
	if file.StreamedDisk {
		query += "&diskFormat=StreamVmdk"
	}
	// PathEscape would leave + and & as they are.
	path := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(file.Path))
	return "https://" + strings.TrimSuffix(c.server, ":443") + "/folder/" + path + "?" + query
}

// FileInfo is what the server says of a path before it gives the content.
type FileInfo struct {
	// Folder says that the server answered with a page, as it does to list a folder.
	Folder bool
	// Size is -1 if the server does not give it.
	Size int64
}

// StatFile returns nil for a path that does not exist.
func (c *Client) StatFile(ctx context.Context, file DatastoreFile) (*FileInfo, error) {
	return c.fetchFile(ctx, http.MethodHead, file, web.RequestTimeout, func(FileInfo, io.Reader) error { return nil })
}

// ReadFile gives a file's content to use, which may stop early. After a passing fault it starts over.
// It returns nil for a path that does not exist.
func (c *Client) ReadFile(ctx context.Context, file DatastoreFile, silence time.Duration, use func(FileInfo, io.Reader) error) (*FileInfo, error) {
	return c.fetchFile(ctx, http.MethodGet, file, silence, use)
}

func (c *Client) fetchFile(ctx context.Context, method string, file DatastoreFile, silence time.Duration, use func(FileInfo, io.Reader) error) (info *FileInfo, err error) {
	file.StreamedDisk = false
	request, err := http.NewRequestWithContext(ctx, method, c.FileURL(file), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	err = c.reading(ctx, func() error {
		info = nil
		// The client adds its cookies to the request that it is given.
		response, err := web.Stream(c.http, request.Clone(ctx), silence)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		switch response.StatusCode {
		case http.StatusNotFound:
			return nil
		case http.StatusOK:
			info = &FileInfo{Folder: strings.HasPrefix(response.Header.Get("Content-Type"), "text/html"), Size: response.ContentLength}
			return use(*info, response.Body)
		}
		return c.datastoreRefusal(web.Unexpected(response), file)
	})
	return info, err
}

// PutFile writes a file, and makes the folders above it. A failure may leave a part of the file.
func (c *Client) PutFile(ctx context.Context, file DatastoreFile, content Upload) error {
	header := http.Header{"Content-Type": {"application/octet-stream"}}
	return web.ResendWrite(ctx, web.TurnedAway, func() error {
		return c.inSession(ctx, func() error {
			err := content.send(ctx, c.http, http.MethodPut, c.FileURL(file), header)
			if refusal, ok := err.(*web.StatusError); ok { //nolint:errorlint // send does not wrap it.
				return c.datastoreRefusal(refusal, file)
			}
			return err
		})
	})
}

func (u Upload) send(ctx context.Context, client *http.Client, method, address string, header http.Header) error {
	body, err := u.Open()
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, address, io.NopCloser(body))
	if err != nil {
		return err
	}
	request.Header, request.ContentLength = header.Clone(), u.Size
	if u.Size == 0 {
		request.Body = http.NoBody
	}
	response, err := web.Stream(client, request, u.Silence)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		return web.Unexpected(response)
	}
	reply := web.Limit(response.Body, web.ReplyLimit, "the reply to an upload")
	start, err := io.ReadAll(io.LimitReader(reply, 512))
	if err == nil {
		_, err = io.Copy(io.Discard, reply)
	}
	if err == nil && response.StatusCode == http.StatusOK && strings.HasPrefix(http.DetectContentType(start), "text/html") {
		return fmt.Errorf("%s answered the upload with a web page; check any proxy", request.URL.Host)
	}
	return err
}

// datastoreRefusal gives a status the meaning that it has for a datastore. A 401 then leads to a new login.
func (c *Client) datastoreRefusal(refusal *web.StatusError, file DatastoreFile) error {
	if refusal.Code != http.StatusUnauthorized && refusal.Code != http.StatusForbidden {
		return refusal
	}
	refusal.Message += fmt.Sprintf("; %s needs the privilege Datastore.FileManagement on %s", c.connection.Username, file.Datastore)
	if refusal.Code == http.StatusUnauthorized {
		return &Fault{Kind: "NotAuthenticated", Message: refusal.Error()}
	}
	return refusal
}

// MoveFileRequest is the request for a task that renames a file, and replaces any that has the new name.
func (c *Client) MoveFileRequest(from, to DatastoreFile) any {
	if from.StreamedDisk {
		// The disk is more than one file, and its descriptor names the others.
		return &types.MoveVirtualDisk_Task{
			This: *c.content.VirtualDiskManager, Force: new(true),
			SourceName: from.String(), SourceDatacenter: &from.Datacenter, DestName: to.String(), DestDatacenter: &to.Datacenter,
		}
	}
	return &types.MoveDatastoreFile_Task{
		This: *c.content.FileManager, Force: new(true),
		SourceName: from.String(), SourceDatacenter: &from.Datacenter, DestinationName: to.String(), DestinationDatacenter: &to.Datacenter,
	}
}

// DeleteFileRequest is the request for a task that deletes a file.
func (c *Client) DeleteFileRequest(file DatastoreFile) any {
	if file.StreamedDisk {
		return &types.DeleteVirtualDisk_Task{This: *c.content.VirtualDiskManager, Name: file.String(), Datacenter: &file.Datacenter}
	}
	return &types.DeleteDatastoreFile_Task{This: *c.content.FileManager, Name: file.String(), Datacenter: &file.Datacenter}
}
