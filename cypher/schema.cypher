// graphkb creates those of these that are missing before it writes. Only text is indexed, because
// the embedded server fixes an index's type from the first value that it sees.
CREATE CONSTRAINT graphkb_meta_id IF NOT EXISTS FOR (n:Meta) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphkb_change_id IF NOT EXISTS FOR (n:Change) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphkb_import_id IF NOT EXISTS FOR (n:Import) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphkb_build_id IF NOT EXISTS FOR (n:Build) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphkb_item_id IF NOT EXISTS FOR (n:Item) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphkb_supplier_id IF NOT EXISTS FOR (n:Supplier) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphkb_capability_id IF NOT EXISTS FOR (n:Capability) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphkb_topic_id IF NOT EXISTS FOR (n:Topic) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphkb_case_base_id IF NOT EXISTS FOR (n:CaseBase) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphkb_design_case_id IF NOT EXISTS FOR (n:DesignCase) REQUIRE n.id IS UNIQUE;
CREATE INDEX graphkb_design_case_base IF NOT EXISTS FOR (n:DesignCase) ON (n.case_base);
CREATE INDEX graphkb_item_base_id IF NOT EXISTS FOR (n:Item) ON (n.base_id);
CREATE CONSTRAINT graphkb_user_id IF NOT EXISTS FOR (n:User) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT graphkb_tag_id IF NOT EXISTS FOR (n:Tag) REQUIRE n.id IS UNIQUE;
CREATE INDEX graphkb_event_key IF NOT EXISTS FOR ()-[e:INTERACTED]-() ON (e._key);
