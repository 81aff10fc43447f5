---
- name: Refuse to guess the direction
  ansible.builtin.fail:
    msg: "Use this role with tasks_from: enter to drain a host, or tasks_from: leave to bring it back."
