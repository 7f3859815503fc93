//! The words of a language that name no subject, without their accents.

use frostem::Algorithm;

pub struct SmallWords {
    pub language: Algorithm,
    /// Never searched for.
    pub grammar: &'static str,
    /// Negations, question words and words that fit any subject: searched for, at a low weight.
    pub filler: &'static str,
}

/// When a text could be in two languages, the earlier one wins.
pub const SMALL_WORDS: [SmallWords; 7] = [
    SmallWords {
        language: Algorithm::French,
        grammar: "a ai aimerais alors as au aura aurait aussi aux avaient avait avec avez avoir avons \
            bonjour bonsoir c ca car ce ceci cela celle celles celui ces cet cette ceux chez \
            comme d dans de des devez devons dois doit doivent donc dont du elle elles en es est \
            et etaient etait ete etes etre eu eux faut fut il ils j je l la laquelle le lequel \
            les lesquelles lesquels leur leurs lui m ma mais me merci mes moi mon n ne ni nos \
            notre nous on ont or ou par peut peuvent peux pour pourrais pourrait pouvez pouvoir \
            pouvons puis qu que quel quelle quelles quels qui quoi s sa salut se sera serait \
            seront ses si soi soit sommes son sont souhaite souhaiterais stp suis sur svp t ta \
            te tes toi ton tres tu un une vers veut veux vos votre voudrais vous y",
        filler: "aider aller apres arrive autre autres avant besoin bien cas chose combien comment \
            deja depuis dire encore entre existe faire fais fait faites jamais lors meme mettre \
            non obtenir pas pendant plus possible pourquoi probleme quand quelque quelques \
            question rien sais sans savoir souci sous toujours tous tout toute toutes va vais",
    },
    SmallWords {
        language: Algorithm::English,
        grammar: "a about also am an and are as at be been being but by can could d did do does doing \
            for from had has have having he hello her here hey hi him his i if im in into is it \
            its ive just ll m may me might mine must my myself of on or our please pls re s \
            shall she should so t than thank thanks that the their them then there these they \
            this those to us ve very was we were what which will with would you your yours",
        filler: "able after again all already another any anything before during get getting give go \
            going got help how issue know let like made make many more much need needs never no \
            not nothing now one other out possible problem question really see seems since some \
            someone something still tell thing things think tried try trying up want wanted way \
            when where while who whom why without yet",
    },
    SmallWords {
        language: Algorithm::Spanish,
        grammar: "a al con de del el en es esta la las lo los me mi mis o para por puedo que se su un \
            una y",
        filler: "como cual cuando donde no",
    },
    SmallWords {
        language: Algorithm::German,
        grammar: "auf das dem den der die ein eine einen fur ich im in ist kann mein meine meinen mit \
            oder sie und von wird zu",
        filler: "nicht wann warum was wie wo",
    },
    SmallWords {
        language: Algorithm::Italian,
        grammar: "a che con da del della di e gli i il in la le mia mio per posso si sono un una",
        filler: "come dove non perche quando",
    },
    SmallWords {
        language: Algorithm::Portuguese,
        grammar: "a as com da de do e em eu meu minha na no o os para por posso que se um uma",
        filler: "como nao onde qual quando",
    },
    SmallWords {
        language: Algorithm::Dutch,
        grammar: "dat de een en het ik in is kan met mijn op te van voor",
        filler: "hoe niet waar waarom wat",
    },
];
