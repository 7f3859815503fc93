//! Every field by which a source says whether, when and by whom an article may be read.
//! `docs/reference/approval.md` has the same table, by source.

use crate::records::fields::Source;
use content::Field;

#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    /// It must say approved or published.
    Status,
    /// It must not be true.
    Draft,
    /// It must be true, or a date that has come.
    Published,
    /// As `Draft`, from a source that has no other way to say published.
    DraftOrPublished,
    /// It must not be false. Being true approves nothing.
    Needed,
    /// Hugo makes a page only for `always`.
    Render,
    From,
    Until,
    LastDay,
    /// The names of those who may read.
    Audience,
    /// As `Audience`, where one of these words means the public.
    AudienceBut(&'static str),
    /// When true, only this audience may read.
    IfTrue(&'static str),
    /// When false, only this audience may read.
    IfFalse(&'static str),
    /// With any value, only this audience may read.
    IfSet(&'static str),
    /// Numbered audiences, from 1.
    Numbered(&'static str),
    /// When true, its site keeps it from search.
    NoIndex,
    /// The same when false.
    Searchable,
    Robots,
    /// Its name looks like a marking's, and it is none.
    Harmless,
}

const OPEN: &str = "public everyone everybody anyone all allusers open external none normal tous \
    toutlemonde publique anonymous unclassified false";
/// As an audience, these are the public.
pub const EVERYONE: &str = "everyone everybody anyone all allusers visible general generalpublic tous toutes toutlemonde \
    toutpublic touspublics grandpublic publique";
const FRESHDESK: &str = "public signed-in agents companies bots contact-segments company-segments";

/// Names are as [`content::field::key`] spells them. "a.b" is the field `b` inside the field `a`.
/// A row with a source holds only in that source's exports, and comes before the others.
#[rustfmt::skip]
pub const MARKINGS: &[(Option<Source>, &str, Rule)] = &[
    (Some(Source::Zendesk), "draft", Rule::DraftOrPublished),
    (Some(Source::Zendesk), "hidden", Rule::Draft),
    (Some(Source::Freshdesk), "visibility", Rule::Numbered(FRESHDESK)),
    // It is a date or blank, beside the `workflow_state` that decides.
    (Some(Source::ServiceNow), "published", Rule::From),
    (Some(Source::HelpScout), "hasdraft lastpublishedat", Rule::Harmless),

    // supportkb's own, and the usual spellings in sheets, front matter and Notion's properties.
    (None, "status statut state etat workflowstate approvalstatus publicationstatus statutdepublication \
        publishstatus poststatus", Rule::Status),
    (None, "draft isdraft brouillon archived isarchived deleted isdeleted trashed intrash unpublished \
        expired isexpired donotpublish", Rule::Draft),
    (None, "published ispublished publie publiee approved isapproved approuve approuvee valide validee \
        active isactive actif", Rule::Published),
    (None, "publishdate pubdate publishat publishedat publishon validfrom datedepublication publishedtime \
        publicationdate publishedon scheduledat embargo embargountil embargodate datedemiseenligne \
        debutdevalidite datededebutdevalidite", Rule::From),
    (None, "expires expiry expirydate expiresat expireson expiration expirationdate expirationtime \
        deletedat archivedat unpublishdate unpublishat expire expirele datedexpiration dateexpiration", Rule::Until),
    (None, "validto validuntil valablejusquau validejusquau findevalidite datedefindevalidite datefindevalidite", Rule::LastDay),
    (None, "audience audiences publiccible visibility visibilite", Rule::Audience),
    (None, "access acces accesslevel classification confidentiality confidentialite sensitivity privacy \
        visibleto visiblefor restrictedto usersegment", Rule::AudienceBut(OPEN)),
    (None, "internal interne isinternal internalonly", Rule::IfTrue("internal")),
    (None, "private prive privee isprivate", Rule::IfTrue("private")),
    (None, "confidential confidentiel confidentielle isconfidential", Rule::IfTrue("confidential")),
    (None, "restricted isrestricted", Rule::IfTrue("restricted")),
    (None, "loginrequired requireslogin requiresauth authrequired membersonly", Rule::IfTrue("signed-in")),
    (None, "public ispublic", Rule::IfFalse("private")),
    (None, "noindex norobotsindex search.exclude searchexclude excludefromsearch excludesearch nosearch \
        hidefromsearch searchhidden noai", Rule::NoIndex),
    (None, "searchable indexable pagefind", Rule::Searchable),
    (None, "robots googlebot bingbot metarobots", Rule::Robots),

    // Zendesk
    (None, "usersegmentid usersegmentids", Rule::Audience),
    (None, "outdated outdatedlocales commentsdisabled permissiongroupid", Rule::Harmless),
    // Intercom
    (None, "helpcenteraudience", Rule::AudienceBut("everyone")),
    (None, "audienceids", Rule::Audience),
    (None, "aichatbotavailability chatbotavailability aiagentavailability finavailability", Rule::IfFalse("not-for-ai")),
    (None, "scheduledpublishat", Rule::From),
    (None, "scheduledunpublishat", Rule::Until),
    (None, "hasunpublishedchanges draftupdatedat", Rule::Harmless),
    // Freshdesk
    (None, "foldervisibility", Rule::Numbered(FRESHDESK)),
    // Help Scout
    (None, "collectionvisibility categoryvisibility", Rule::Audience),
    // Confluence
    (None, "user.results group.results", Rule::IfSet("restricted")),
    // ServiceNow and Mintlify
    (None, "roles canreadusercriteria groups", Rule::AudienceBut(OPEN)),
    (None, "cannotreadusercriteria", Rule::IfSet("restricted")),
    // Hugo
    (None, "headless", Rule::Draft),
    (None, "build.render", Rule::Render),
    (None, "build.list", Rule::IfFalse("unlisted")),
    (None, "build.publishresources", Rule::Harmless),
    // Jekyll
    (None, "renderwithliquid", Rule::Harmless),
    // Docusaurus and ReadMe
    (None, "unlisted", Rule::IfTrue("unlisted")),
    // MkDocs and WordPress
    (None, "password postpassword", Rule::IfSet("password")),
    (None, "content.protected", Rule::IfTrue("password")),
    // GitBook
    (None, "if", Rule::IfSet("conditional")),
    // Obsidian
    (None, "publish dgpublish", Rule::Published),
    (None, "share", Rule::Harmless),
    // Other generators
    (None, "render", Rule::Needed),
    // Salesforce
    (None, "isvisibleinpkb", Rule::IfFalse("internal")),
    (None, "isvisibleincsp isvisibleinprm isvisibleinapp validationstatus", Rule::Harmless),
    // These are one slip away from a marking.
    (None, "publisher publishers approver approvers states stats statue craft drift interval \
        intern", Rule::Harmless),
];

/// Fields that hold more of an article's own fields.
pub const CONTAINERS: &str = "params metadata meta extra cascade build fields customfields attributes \
    properties settings frontmatter folder section category collection restrictions read ancestors";
/// Fields that describe something else than the article, such as a person or a menu.
pub const FOREIGN: &str = "author authors owner createdby updatedby lasteditedby contributors user tags \
    labels statistics attachments image images cover hero banner menu menus sidebar layout nav \
    navigation links pages related resources expandable update version history target comments toc sitemap";

pub const APPROVED: &str = "approved published publish active actif online live enligne current approuve approuvee publie publiee valide validee";
/// Any other status is withheld too, but as a fault: it may be a typo.
pub const UNAPPROVED: &str = "draft brouillon archived archive archivee retired retire retiree review \
    inreview needsreview pendingreview unreviewed unapproved notapproved pending enattente enrelecture avalider unpublished notpublished depublie outdated deprecated \
    obsolete expired expire deleted supprime trashed trash historical rejected pendingretirement scheduled \
    scheduledpublish future nonpublie nonvalide wip inprogress notstarted encours hidden private internal \
    confidential";
pub const YES: &str = "true yes y 1 x on vrai oui checked";
pub const NO: &str = "false no n 0 off faux non never unchecked";

/// The rule for a column that the policy maps to `field`.
pub fn rule_of(field: Field) -> Option<Rule> {
    Some(match field {
        Field::Audience => Rule::Audience,
        Field::Status => Rule::Status,
        Field::Draft => Rule::Draft,
        Field::Published => Rule::Published,
        Field::PublishDate => Rule::From,
        Field::Expires => Rule::Until,
        Field::ValidUntil => Rule::LastDay,
        _ => return None,
    })
}
