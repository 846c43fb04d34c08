controller: {}
server: {enabled: true}
