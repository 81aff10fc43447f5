package vspherelab

import (
	"archive/tar"
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab/strict"
)

// Descriptor is an OVF of one VM, named Example Appliance, with the disk disk1.vmdk and a NIC on the network Management.
// Its deployment options are small and large, and its properties hostname, the password admin.word, and the hidden tier.
const Descriptor = `<?xml version="1.0" encoding="UTF-8"?>
<Envelope xmlns="http://schemas.dmtf.org/ovf/envelope/1" xmlns:ovf="http://schemas.dmtf.org/ovf/envelope/1"
    xmlns:rasd="http://schemas.dmtf.org/wbem/wscim/1/cim-schema/2/CIM_ResourceAllocationSettingData"
    xmlns:vssd="http://schemas.dmtf.org/wbem/wscim/1/cim-schema/2/CIM_VirtualSystemSettingData">
  <References><File ovf:id="file1" ovf:href="disk1.vmdk"/></References>
  <DiskSection>
    <Disk ovf:diskId="disk1" ovf:fileRef="file1" ovf:capacity="1" ovf:capacityAllocationUnits="byte * 2^30"/>
  </DiskSection>
  <NetworkSection><Network ovf:name="Management"/></NetworkSection>
  <DeploymentOptionSection><Configuration ovf:id="small" ovf:default="true"/><Configuration ovf:id="large"/></DeploymentOptionSection>
  <VirtualSystem ovf:id="appliance">
    <ProductSection>
      <Product>Example Appliance</Product>
      <Property ovf:key="hostname" ovf:type="string" ovf:userConfigurable="true"/>
      <Property ovf:key="tier" ovf:type="string" ovf:value="free"/>
    </ProductSection>
    <ProductSection ovf:class="admin">
      <Property ovf:key="word" ovf:type="string" ovf:userConfigurable="true" ovf:password="true"/>
    </ProductSection>
    <VirtualHardwareSection>
      <System><vssd:VirtualSystemType>vmx-13</vssd:VirtualSystemType></System>
      <Item ovf:configuration="small"><rasd:InstanceID>1</rasd:InstanceID><rasd:ResourceType>3</rasd:ResourceType><rasd:VirtualQuantity>1</rasd:VirtualQuantity></Item>
      <Item ovf:configuration="large"><rasd:InstanceID>1</rasd:InstanceID><rasd:ResourceType>3</rasd:ResourceType><rasd:VirtualQuantity>4</rasd:VirtualQuantity></Item>
      <Item><rasd:InstanceID>2</rasd:InstanceID><rasd:ResourceType>4</rasd:ResourceType><rasd:VirtualQuantity>512</rasd:VirtualQuantity></Item>
      <Item><rasd:InstanceID>3</rasd:InstanceID><rasd:ResourceType>6</rasd:ResourceType><rasd:ResourceSubType>VirtualSCSI</rasd:ResourceSubType></Item>
      <Item><rasd:InstanceID>4</rasd:InstanceID><rasd:ResourceType>17</rasd:ResourceType><rasd:Parent>3</rasd:Parent><rasd:HostResource>ovf:/disk/disk1</rasd:HostResource></Item>
      <Item><rasd:InstanceID>5</rasd:InstanceID><rasd:ResourceType>10</rasd:ResourceType><rasd:ResourceSubType>VmxNet3</rasd:ResourceSubType><rasd:Connection>Management</rasd:Connection></Item>
    </VirtualHardwareSection>
  </VirtualSystem>
</Envelope>
`

// ImageFile is one file of an image.
type ImageFile struct{ Name, Content string }

// Image is the files of an appliance, in the order of its archive.
type Image []ImageFile

// NewImage has Descriptor, a manifest, and that disk.
func NewImage(disk string) Image {
	return Image{{"appliance.ovf", Descriptor}, {"disk1.vmdk", disk}}.Signed()
}

// Signed puts a manifest of the files after the first.
func (image Image) Signed() Image {
	manifest := ImageFile{Name: strings.TrimSuffix(image[0].Name, ".ovf") + ".mf"}
	for _, file := range image {
		manifest.Content += fmt.Sprintf("SHA256(%s)= %x\n", file.Name, sha256.Sum256([]byte(file.Content)))
	}
	return slices.Insert(slices.Clone(image), 1, manifest)
}

// Archive is the image as the content of an OVA.
func (image Image) Archive(t lab.T) string {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	for _, file := range image {
		lab.Must(t, writer.WriteHeader(&tar.Header{Name: file.Name, Size: int64(len(file.Content)), Mode: 0o644}))
		_, err := io.WriteString(writer, file.Content)
		lab.Must(t, err)
	}
	lab.Must(t, writer.Close())
	return packed.String()
}

// OVA writes the image as an archive, and returns its path.
func (image Image) OVA(t lab.T) string {
	return lab.WriteFile(t, filepath.Join(t.TempDir(), "appliance.ova"), image.Archive(t))
}

// OVF writes the files into a folder, and returns the path of the first.
func (image Image) OVF(t lab.T) string {
	folder := t.TempDir()
	for _, file := range image {
		lab.WriteFile(t, filepath.Join(folder, file.Name), file.Content)
	}
	return filepath.Join(folder, image[0].Name)
}

// LargeOVA writes an image whose disk is that many zeros, in whole blocks of 512. It is a sparse file.
func LargeOVA(t lab.T, size int64) string {
	sum := sha256.New()
	for left, zeros := size, make([]byte, 1<<20); left > 0; left -= int64(len(zeros)) {
		sum.Write(zeros[:min(left, int64(len(zeros)))])
	}
	image := Image{{"appliance.ovf", Descriptor}}.Signed()
	image[1].Content += fmt.Sprintf("SHA256(disk1.vmdk)= %x\n", sum.Sum(nil))
	const ending = 1024
	start := image.Archive(t)
	head := bytes.NewBufferString(start[:len(start)-ending])
	lab.Must(t, tar.NewWriter(head).WriteHeader(&tar.Header{Name: "disk1.vmdk", Size: size, Mode: 0o644}))
	path := lab.WriteFile(t, filepath.Join(t.TempDir(), "large.ova"), head.String())
	lab.Must(t, os.Truncate(path, int64(head.Len())+size+ending))
	return path
}

// StartHost takes uploads as a host of vCenter does: on its own port, with a certificate that no client's authority has signed.
func (s *Server) StartHost(t lab.T) strict.Leasing {
	address, certificate := s.startHost(t)
	return strict.Leasing{Host: address, Thumbprint: strings.ReplaceAll(fmt.Sprintf("% X", sha1.Sum(certificate)), " ", ":")}
}

// StartHostOfVersion9 is StartHost for a lease that has the host's certificate, and no thumbprint.
func (s *Server) StartHostOfVersion9(t lab.T) strict.Leasing {
	address, certificate := s.startHost(t)
	return strict.Leasing{Host: address, Certificate: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))}
}

func (s *Server) startHost(t lab.T) (address string, certificate []byte) {
	issued := lab.NewCA(t).Issue(t, "esxi").TLS
	host := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.ServeTransfer(w, r) }))
	host.Config.ErrorLog, host.TLS = log.Default(), &tls.Config{Certificates: []tls.Certificate{issued}}
	host.StartTLS()
	t.Cleanup(host.Close)
	return host.Listener.Addr().String(), issued.Certificate[0]
}

// WithHiddenEnvironment lists guestinfo.ovfEnv with no value, as a real vCenter does for each appliance that has one.
func (m Machine) WithHiddenEnvironment() Machine {
	const key = "guestinfo.ovfEnv"
	others := slices.DeleteFunc(m.read().Config.ExtraConfig, func(setting types.BaseOptionValue) bool { return setting.GetOptionValue().Key == key })
	return m.Set("config.extraConfig", append(others, &types.OptionValue{Key: key, Value: ""}))
}

// FilesIn gives the content of each file below a folder of DC0's LocalDS_0, by its path in that folder.
func (s *Server) FilesIn(t lab.T, folder string) map[string]string {
	top, files := s.DatastoreFolder(folder), map[string]string{}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(path, top+"/")] = lab.ReadFile(t, path)
		}
		return nil
	})
	return files
}

// DatastoreFolder is where the simulator keeps a folder of the first datacenter's LocalDS_0.
func (s *Server) DatastoreFolder(folder string) string {
	first := s.model.Map().Get(s.Client.ServiceContent.RootFolder).(*simulator.Folder).ChildEntity[0]
	return s.LocalPath(first, object.DatastorePath{Datastore: "LocalDS_0", Path: folder})
}
