package vsphere_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// vendorsImage is a descriptor as its vendor wrote it. Its files are made up, and each holds its own name.
type vendorsImage struct {
	descriptor, options, hardware string
	// files has the name of each device's file, and unused those that no device has.
	files  map[string]string
	unused []string
}

var vendorsImages = []vendorsImage{
	{
		descriptor: "Vcf-License-Server-9.1.0.0.25262073", hardware: "2 CPU 4096 MB, disk 4096, disk 4096, disk 4096, nic DC0_DVPG0",
		files: map[string]string{"disk:0": "Vcf-License-Server-9.1.0.0.25262073-disk1.vmdk", "disk:1": "Vcf-License-Server-9.1.0.0.25262073-disk2.vmdk"},
	},
	{
		descriptor: "csr1000v_2017", options: "deployment_option: 4CPU-8GB, properties: {com.cisco.csr1000v.hostname.1: edge}",
		hardware: "4 CPU 8192 MB, iso, disk 1024, nic DC0_DVPG0, nic DC0_DVPG0, nic DC0_DVPG0",
		files:    map[string]string{"disk:0": "input.vmdk", "cdrom:0": "input.iso"},
	},
	{descriptor: "esxvmovf-25262174", hardware: "2 CPU 8192 MB, disk 32768, nic DC0_DVPG0", files: map[string]string{"disk:0": "disk-0.vmdk"}},
	{descriptor: "file-ref-path", hardware: "1 CPU 512 MB, disk 10240", files: map[string]string{"disk:0": "subdir/data.vmdk"}},
	{descriptor: "gzip_compression", hardware: "1 CPU 32 MB, disk 313", files: map[string]string{"disk:0": "valid_disk_gzip.vmdk.gz"}},
	{
		descriptor: "input", hardware: "4 CPU 4096 MB, iso, disk 1024, nic DC0_DVPG0, nic DC0_DVPG0, nic DC0_DVPG0",
		files: map[string]string{"disk:0": "input.vmdk", "cdrom:0": "input.iso"}, unused: []string{"sample_cfg.txt"},
	},
	{
		descriptor: "input", options: "deployment_option: 1CPU-1GB-1NIC", hardware: "1 CPU 1024 MB, iso, disk 1024, nic DC0_DVPG0",
		files: map[string]string{"disk:0": "input.vmdk", "cdrom:0": "input.iso"},
	},
	{
		descriptor: "nostalgia-chunkdisk", hardware: "1 CPU 64 MB, disk 102, nic DC0_DVPG0",
		files: map[string]string{"disk:0": "Nostalgia-disk1.vmdk.000000000"},
	},
	{
		descriptor: "nsx-unified-appliance-9.1.0.0.25262063", options: "deployment_option: xlarge, properties: {nsx_hostname: nsx, nsx_passwd_0: hush-4711}",
		hardware: "24 CPU 98304 MB, disk 204800, disk 102400, disk 102400, nic DC0_DVPG0", files: map[string]string{"disk:0": "nsx-unified-appliance.vmdk"},
	},
	{descriptor: "ubuntu.2.0", hardware: "1 CPU 512 MB, disk 8192, nic DC0_DVPG0", files: map[string]string{"disk:0": "ubuntu.2.0-disk1.vmdk"}},
	{
		descriptor: "ubuntu24.10", options: "properties: {hostname: web}", hardware: "2 CPU 1024 MB, disk 10240, nic DC0_DVPG0",
		files: map[string]string{"disk:0": "ubuntu-oracular-24.10-cloudimg.vmdk"},
	},
	{
		descriptor: "vm-with-nvram", hardware: "1 CPU 1024 MB, disk 1024, nic DC0_DVPG0",
		files: map[string]string{"disk:0": "newVM-with-nvram-1.vmdk", "nvram": "newVM-with-nvram-2.nvram"},
	},
}

// made puts each of the image's networks on DC0_DVPG0.
func (v vendorsImage) made(t *testing.T, folder string) imageCase {
	text := lab.ReadFile(t, filepath.Join(folder, v.descriptor+".ovf"))
	image := vspherelab.Image{{Name: v.descriptor + ".ovf", Content: text}}
	for _, name := range v.unused {
		image = append(image, vspherelab.ImageFile{Name: name, Content: name})
	}
	for _, name := range v.files {
		file := vspherelab.ImageFile{Name: name, Content: name}
		if strings.HasSuffix(name, ".gz") {
			file.Content = gzipped(t, name)
		}
		image = append(image, file)
	}
	networks := ""
	for _, match := range regexp.MustCompile(`Network ovf:name=("[^"]+")`).FindAllStringSubmatch(text, -1) {
		networks += match[1] + ": DC0_DVPG0, "
	}
	options := "networks: {" + networks + "}, " + v.options
	return imageCase{name: v.descriptor, image: image.Signed(), options: options, hardware: v.hardware, uploads: v.files}
}

func TestDeployVendorsDescriptors(t *testing.T) {
	folder := filepath.Join(lab.Recordings(t, "vsphere"), "ovf")
	s := vcenter(t)
	all, err := filepath.Glob(filepath.Join(folder, "*.ovf"))
	lab.Must(t, err)
	for _, path := range all {
		if !slices.ContainsFunc(vendorsImages, func(v vendorsImage) bool { return v.descriptor+".ovf" == filepath.Base(path) }) {
			t.Errorf("%s has no case", path)
		}
	}
	var cases []imageCase
	for _, vendors := range vendorsImages {
		cases = append(cases, vendors.made(t, folder))
	}
	s.deploysEach(cases)
}

func TestDeployChecksAVendorsManifest(t *testing.T) {
	folder := filepath.Join(lab.Recordings(t, "vsphere"), "ovf")
	s := vcenter(t)
	image := vspherelab.Image{{Name: "ubuntu.2.0.ovf"}, {Name: "ubuntu.2.0.mf"}, {Name: "ubuntu.2.0-disk1.vmdk", Content: "made up"}}
	for i := range image[:2] {
		image[i].Content = lab.ReadFile(t, filepath.Join(folder, image[i].Name))
	}
	const options = "networks: {NAT: VM Network}"
	for _, path := range []string{image.OVA(t), image.OVF(t)} {
		s.deploy(path, options).Failed(t, "import", "ubuntu.2.0-disk1.vmdk has the SHA256 checksum", "has left no VM")
		s.expectNoImport()
	}
	// The descriptor keeps the vendor's checksum.
	sum := fmt.Sprintf("${1}%x", sha256.Sum256([]byte(image[2].Content)))
	image[1].Content = regexp.MustCompile(`(vmdk\)= )\w+`).ReplaceAllString(image[1].Content, sum)
	s.expectWarnings(s.deploy(image.OVF(t), options).Changed(t))
	s.expectImported(deployed, "made up")
}
