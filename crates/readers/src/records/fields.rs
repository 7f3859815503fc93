//! What each source calls an article's fields. Recognising an export is a row in a table here.

use content::Field;

/// Names as [`content::field::key`] spells them. Those of approval are in `marking_table`. Of two names for one text field, the earlier one wins.
type Names = &'static [(Field, &'static str)];

const COMMON: Names = &[
    (Field::Id, "id identifiant articleid"),
    (Field::Title, "title titre question questionfrequente sujet subject intitule"),
    (Field::Body, "body answer reponse answers reponses content contenu corps text texte solution"),
    (Field::Summary, "summary resume description"),
    (Field::Tags, "tags tag keywords motscles motcle motsclefs etiquettes labels"),
    (Field::Questions, "questions phrasings formulations question"),
    (Field::Url, "url link lien permalink"),
    (Field::Language, "language lang langue locale"),
    (Field::Slug, "slug"),
    (Field::TranslationKey, "translationkey translationid translationgroup i18nkey langref"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    ServiceNow,
    Zendesk,
    HelpScout,
    Intercom,
    Freshdesk,
}

/// A help desk's export. Its bodies are HTML, and its names come before the common ones.
pub struct Export {
    pub source: Source,
    /// An entry is from this export if it has every name of one of these.
    marks: &'static [&'static str],
    /// And none of these.
    unless: &'static str,
    names: Names,
    /// The value of the status that means published, where the export always gives a status.
    pub published: Option<&'static str>,
    /// The fields that say who may read an entry. Some exports leave them out.
    pub access: &'static str,
}

const EXPORTS: [Export; 5] = [
    Export {
        source: Source::ServiceNow,
        marks: &["shortdescription workflowstate", "shortdescription number"],
        unless: "title",
        names: &[(Field::Id, "number sysid"), (Field::Title, "shortdescription")],
        published: Some("published"),
        access: "can_read_user_criteria roles",
    },
    Export {
        source: Source::Zendesk,
        marks: &["htmlurl", "labelnames", "usersegmentid", "usersegmentids"],
        unless: "",
        names: &[(Field::Url, "htmlurl"), (Field::Tags, "labelnames")],
        published: None,
        access: "user_segment_id user_segment_ids",
    },
    Export {
        source: Source::HelpScout,
        marks: &["collectionid name text"],
        unless: "title",
        names: &[(Field::Title, "name"), (Field::Url, "publicurl")],
        published: Some("published"),
        access: "visibility collection_visibility collection",
    },
    Export {
        source: Source::Intercom,
        marks: &[
            "state body url",
            "state body description",
            "workspaceid body",
            "state translatedcontent",
        ],
        unless: "",
        names: &[(Field::Language, "defaultlocale")],
        published: Some("published"),
        access: "help_center_audience",
    },
    Export {
        source: Source::Freshdesk,
        marks: &["description status", "description folderid", "descriptiontext"],
        unless: "body answer reponse content contenu text texte solution",
        names: &[(Field::Body, "description")],
        published: Some("2"),
        access: "folder_visibility visibility folder",
    },
];

impl Export {
    pub fn recognise(has: impl Fn(&str) -> bool) -> Option<&'static Self> {
        EXPORTS.iter().find(|export| {
            export.marks.iter().any(|names| names.split(' ').all(&has))
                && !export.unless.split_whitespace().any(&has)
        })
    }
}

/// The names of `field`, the surest first.
pub fn names(field: Field, export: Option<&Export>) -> impl Iterator<Item = &'static str> {
    let rows = export.map_or(&[][..], |export| export.names).iter().chain(COMMON);
    rows.filter(move |(known, _)| *known == field).flat_map(|(_, names)| names.split(' '))
}

/// Whether `key` names an article's own text, which is never searched for a marking.
pub fn is_content(key: &str, export: Option<&Export>) -> bool {
    let mut rows = export.map_or(&[][..], |export| export.names).iter().chain(COMMON);
    rows.any(|(_, names)| names.split(' ').any(|name| name == key))
}
