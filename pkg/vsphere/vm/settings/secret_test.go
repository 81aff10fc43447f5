package settings

import "testing"

func TestWhichKeysNameASecret(t *testing.T) {
	for key, want := range map[string]bool{
		"RemoteDisplay.vnc.password": true, "remotedisplay.vnc.key": true, "guestinfo.userdata": true, "guestInfo.metadata": true,
		"guestinfo.vendordata": true, "guestinfo.ignition.config.data": true, "guestinfo.cis.appliance.root.passwd": true,
		"user-data": true, "adminPassword": true, "ROOTPASSWORD": true, "guestinfo.password.root": true, "nsx_cli_passwd_0": true,
		"API key": true, "guestinfo.join_token": true, "ssh_private_key": true, "client-secret": true, "db.pass": true,

		"guestinfo.userdata.encoding": false, "guestinfo.ignition.config.data.encoding": false, "RemoteDisplay.vnc.port": false,
		"RemoteDisplay.vnc.keyMap": false, "guestinfo.hostname": false, "disk.EnableUUID": false, "pciPassthru.use64bitMMIO": false,
		"public-keys": false, "guestinfo.ssh_key": false, "password_expiry_days": false, "Secretary": false, "vault.token.url": false,
		"bypass": false, "keyboard.typematicMinDelay": false, "owner": false,
	} {
		t.Run(key, func(t *testing.T) {
			if got := NamesSecret(key); got != want {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestAPasswordThatAServerShowsIsMasked(t *testing.T) {
	property := map[string]any{"_vimtype": "VAppPropertyInfo", "id": "root", "type": "password(8..)", "value": "a", "defaultValue": "b"}
	shown := NewScreen(nil).Tree(property).(map[string]any)
	if shown["value"] != "********" || shown["defaultValue"] != "********" {
		t.Errorf("got %v", shown)
	}
}
