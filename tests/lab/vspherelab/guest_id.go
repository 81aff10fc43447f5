package vspherelab

// ReportsGuestID sets the guest's type as VMware Tools reports it. That is empty until some time after Tools has started.
func (m Machine) ReportsGuestID(id string) Machine {
	return m.Set("guest.guestId", id).Set("summary.guest.guestId", id)
}
