# As much of a CephCluster as the tests need. It is as lenient as Rook's where that matters: it takes duplicate names,
# an empty list of templates and any filter. SETTLE_ROOK_CRD names a file with Rook's own to use instead.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cephclusters.ceph.rook.io
spec:
  group: ceph.rook.io
  scope: Namespaced
  names: {kind: CephCluster, plural: cephclusters}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: &open {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              <<: *open
              properties:
                storage:
                  <<: *open
                  properties:
                    storageClassDeviceSets:
                      type: array
                      items:
                        <<: *open
                        required: [name, count, volumeClaimTemplates]
                        properties:
                          name: {type: string}
                          count: {type: integer, minimum: 1}
                          config: {type: object, additionalProperties: {type: string}}
                          volumeClaimTemplates:
                            type: array
                            items:
                              type: object
                              properties: {metadata: *open, spec: *open}
